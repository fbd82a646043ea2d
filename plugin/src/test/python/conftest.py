"""One Spark session for all tests. A test that needs other start-up settings runs a subprocess."""

import pytest
import spark_setup


@pytest.fixture(scope="session")
def shared_spark(tmp_path_factory):
    warehouse = tmp_path_factory.mktemp("lake") if spark_setup.HAS_ICEBERG_RUNTIME else None
    session = spark_setup.start_session(
        spark_setup.build_settings(warehouse)
        | {
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
            # The tests run thousands of short jobs, for which the C2 compiler only adds overhead.
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC "
            "-XX:ReservedCodeCacheSize=256m",
        }
    )
    yield session
    session.stop()


@pytest.fixture
def spark(shared_spark):
    """The shared session, whose settings are restored after each test."""

    def get_settings():
        return dict(shared_spark.sql("SET").collect())

    initial_settings = get_settings()
    yield shared_spark
    for key, value in get_settings().items():
        if key not in initial_settings:
            shared_spark.conf.unset(key)
        elif initial_settings[key] != value:
            shared_spark.conf.set(key, initial_settings[key])
