"""How a component's kernels are built. Its schemes share the kernels and these choices."""

from dataclasses import dataclass

from kemgen.targets.description import Target


@dataclass(frozen=True)
class BuildChoices:
    flags: tuple[str, ...]
    c_twins: tuple[str, ...] = ()  # the stems of the assembly files whose C twins to use instead
    iram: bool = False  # run from instruction RAM, and not from flash

    @property
    def placement(self) -> str:
        return "iram" if self.iram else "flash"

    @classmethod
    def usual(cls, target: Target) -> "BuildChoices":
        return cls(target.flags)
