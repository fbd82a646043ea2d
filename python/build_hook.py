"""Builds the jars with Maven and adds them to the wheel."""

import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CONFIG_FILES = ("jvm.options", "cli.options", "no-logging.options", "log4j2-cli.properties")


class JarBuildHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("An editable install has no jars: run pip install without -e")
        root = Path(self.root)
        resources = [root / "config" / name for name in CONFIG_FILES]
        for spark_line in ("4", "3.5"):
            command = ["bash", str(root / "arrowproof"), "jar", "--spark", spark_line]
            resources.append(Path(subprocess.check_output(command, text=True).strip()))
        for resource in resources:
            build_data["force_include"][str(resource)] = f"arrowproof/resources/{resource.name}"
