"""A UDF with a subtle bug is rejected, and its fix passes.

spark-submit --jars "$(./arrowproof jar)" \
  --conf spark.plugins=io.arrowproof.ArrowproofPlugin examples/guarded_udf.py
"""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession


def take_two_bytes(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Truncates 'Zürich' inside its two-byte 'ü'. pyarrow's view() does not validate."""
    for batch in batches:
        prefix = pc.binary_slice(batch["city"].cast(pa.binary()), 0, 2)
        yield pa.record_batch([prefix.view(pa.string())], ["code"])


def take_two_characters(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield pa.record_batch([pc.utf8_slice_codeunits(batch["city"], 0, 2)], ["code"])


spark = SparkSession.builder.getOrCreate()
spark.sparkContext.setLogLevel("OFF")
cities = spark.sql("SELECT * FROM VALUES ('Paris'), ('Zürich') AS t(city)").coalesce(1)

try:
    cities.mapInArrow(take_two_bytes, "code string").show()
except Exception as error:
    print(next(line for line in str(error).splitlines() if "[invalid_utf8]" in line))

cities.mapInArrow(take_two_characters, "code string").show()
