"""The jar is compiled against the newest Iceberg, and must link to each supported release."""

import struct
import zipfile
from dataclasses import dataclass
from functools import cache
from io import BytesIO

import pytest
import spark_setup

pytestmark = [
    pytest.mark.every_spark,
    pytest.mark.every_iceberg,
    pytest.mark.skipif(not spark_setup.HAS_ICEBERG_RUNTIME, reason="needs Iceberg"),
]

# Constant pool tags, and the layouts of their fixed-size entries (JVM specification, section 4.4).
UTF8, LONG, DOUBLE, CLASS, MEMBER_REFERENCES = 1, 5, 6, 7, (9, 10, 11)
ENTRY_FORMATS = {
    **dict.fromkeys([3, 4], "I"),
    **dict.fromkeys([LONG, DOUBLE], "Q"),
    **dict.fromkeys([CLASS, 8, 16, 19, 20], "H"),
    **dict.fromkeys([*MEMBER_REFERENCES, 12, 17, 18], "HH"),
    15: "BH",
}
ICEBERG_PACKAGE = "org/apache/iceberg/"


@dataclass
class ClassFile:
    supertypes: list[str]
    members: set[tuple[str, str]]
    class_references: set[str]
    member_references: set[tuple[str, str, str]]


def parse_class_file(content):
    stream = BytesIO(content[8:])

    def read_fields(layout):
        return struct.unpack(">" + layout, stream.read(struct.calcsize(">" + layout)))

    def read_short():
        return read_fields("H")[0]

    tags, constant_pool, index, pool_size = {}, {}, 1, read_short()
    while index < pool_size:
        (tag,) = read_fields("B")
        tags[index] = tag
        if tag == UTF8:
            constant_pool[index] = stream.read(read_short()).decode(errors="replace")
        else:
            constant_pool[index] = read_fields(ENTRY_FORMATS[tag])
        index += 2 if tag in (LONG, DOUBLE) else 1
    class_names = {
        index: constant_pool[constant_pool[index][0]] for index, tag in tags.items() if tag == CLASS
    }
    references = {
        (
            class_names[constant_pool[index][0]],
            *(constant_pool[utf8_index] for utf8_index in constant_pool[constant_pool[index][1]]),
        )
        for index, tag in tags.items()
        if tag in MEMBER_REFERENCES
    }
    _, _, superclass_index, interface_count = read_fields("HHHH")
    supertypes = [
        class_names[index] for index in (superclass_index, *read_fields("H" * interface_count))
    ]
    members = set()
    for _ in ("fields", "methods"):
        for _ in range(read_short()):
            _, name_index, descriptor_index, attribute_count = read_fields("HHHH")
            members.add((constant_pool[name_index], constant_pool[descriptor_index]))
            for _ in range(attribute_count):
                stream.read(read_fields("HI")[1])
    return ClassFile(supertypes, members, set(class_names.values()), references)


def test_every_referenced_iceberg_member_exists(spark):
    plugin_jar = zipfile.ZipFile(spark_setup.get_plugin_jar())
    iceberg_jar = zipfile.ZipFile(spark_setup.get_iceberg_jar())
    jars_by_entry = {name: jar for jar in (plugin_jar, iceberg_jar) for name in jar.namelist()}

    @cache
    def load_class(class_name):
        jar = jars_by_entry.get(f"{class_name}.class")
        return jar and parse_class_file(jar.read(f"{class_name}.class"))

    @cache
    def list_external_methods(class_name):
        java_class = spark._jvm.java.lang.Class.forName(class_name.replace("/", "."))
        return {method.getName() for method in java_class.getMethods()}

    def has_member(class_name, name, descriptor):
        class_file = load_class(class_name)
        if class_file is None:
            return name in list_external_methods(class_name)
        return (name, descriptor) in class_file.members or (
            name != "<init>"
            and any(has_member(parent, name, descriptor) for parent in class_file.supertypes)
        )

    def is_iceberg_type(class_name):
        class_file = load_class(class_name)
        return class_file is not None and (
            jars_by_entry[f"{class_name}.class"] is iceberg_jar
            or any(parent.startswith(ICEBERG_PACKAGE) for parent in class_file.supertypes)
        )

    plugin_classes = [
        load_class(name.removesuffix(".class"))
        for name in plugin_jar.namelist()
        if name.startswith("io/arrowproof/") and name.endswith(".class") and "/shaded/" not in name
    ]
    class_names = {name for class_file in plugin_classes for name in class_file.class_references}
    assert {n for n in class_names if n.startswith(ICEBERG_PACKAGE) and not load_class(n)} == set()
    references = {
        reference
        for class_file in plugin_classes
        for reference in class_file.member_references
        if is_iceberg_type(reference[0])
    }
    assert ("org/apache/iceberg/Table", "refresh", "()V") in references
    assert {reference for reference in references if not has_member(*reference)} == set()
