"""The flash that a plan takes, which only building it shows."""

from kemgen.emit.choices import BuildChoices
from kemgen.emit.component import component_files
from kemgen.plan.model import SchemePlan
from kemgen.run import package
from kemgen.run.build import Build, build_firmware, temporary_component
from kemgen.targets.description import Target
from kemgen.targets.toolchain.footprint import footprint


def flash_bytes(plan: SchemePlan, build: BuildChoices, target: Target) -> int:
    """As `bench` reports it, without running anything."""
    with temporary_component(component_files([plan], target, "", choices=build)) as component:
        if package.is_package(component, target):
            return len(package.built_module(component, plan, target, "simd"))
        image = build_firmware(component, target, Build())
        return footprint(image, component.sources_on(target)).flash_bytes
