"""The settings that say how the workflow runs. Each study adds its own blocks to them."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from overparam.settings.fields import Block, Count, Index, Optional, Positive

SCALES = ("quick", "laptop", "paper")

Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str | int) else v)]


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"[\w.-]*", name):
        raise ValueError("may hold only letters, digits, '_', '.' and '-'")
    return name


class General(Block):
    """The settings that belong to no study."""

    format_version: Count = Field(description="The format of a settings file; optional there")
    scale: Literal["quick", "laptop", "paper"] = Field(description="Which sizes and data to use")
    variant: Annotated[str, AfterValidator(_folder_name)] = Field(
        description="Write to `<scale>-<variant>` folders"
    )
    exhibits: Names = Field(description="What `all`, `claims` and the page cover; empty for all")
    data: Literal["bundled", "full"] = Field(
        description="The 5,000 bundled digits, or the full MNIST and CIFAR-10"
    )
    data_dir: str = Field(min_length=1, description="Where the data sets are, or are downloaded to")
    mirrors: Names = Field(
        description="Download addresses, tried in order; empty to forbid downloads"
    )
    device: Literal["auto", "cpu", "cuda"] = Field(description="Where Table 6.1's networks train")
    gpus: Index = Field(description="GPUs on the cluster; above 0, each CNN job asks for one")
    max_memory_gb: Optional[Positive] = Field(
        description="A run that needs more is refused; by default, this machine's memory"
    )
