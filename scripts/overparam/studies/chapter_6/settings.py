"""Chapter 6's settings."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from overparam.settings.fields import (
    BelowOne,
    Block,
    Count,
    Fraction,
    Index,
    NonNegative,
    Optional,
    Positive,
    Several,
    Sweep,
    added,
    as_yaml_would,
    chosen,
    stated,
)
from overparam.settings.general import General

Model = Literal["alexnet", "vgg16", "resnet18"]


def _plugins(given: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    for name, entry in given.items():
        if name.lower() in ("adam", "gd", "sgd"):
            raise ValueError(f"{name} is one of the paper's; give yours another name")
        if not re.fullmatch(r"[^\W\d]\w*(\.\w+)+", str(entry.get("class"))):
            raise ValueError(f"{name} needs a class, such as torch.optim.RMSprop or my_file.Lion")
    return as_yaml_would(given)


Plugins = Annotated[dict[str, dict[str, Any]], AfterValidator(_plugins)]


def _with_adam_and_gd(names: list[str]) -> list[str]:
    if not {"adam", "gd"} <= set(names):
        raise ValueError("must include adam and gd")
    return list(dict.fromkeys(names))


Compared = Annotated[
    list[Literal["adam", "adamw", "sign", "gd"]], AfterValidator(_with_adam_and_gd)
]
Precision = Literal["float32", "bfloat16"]


class Network(Block):
    """One network of Table 6.1."""

    train_images: Several = stated("Training images", size=True)
    test_images: Count = stated("Test images", size=True)
    epochs: Count = chosen("Epochs", size=True)
    batch_size: Count = chosen("Batch size", size=True)
    sgd_step_size: Positive = chosen("SGD's first learning rate")
    adam_step_size: Positive = chosen("Adam's first learning rate")


class AlexNet(Network):
    """Figure 6.1's caption gives its epochs."""

    epochs: Count = stated("Epochs", size=True)


class Sgd(Block):
    """SGD in Table 6.1."""

    momentum: BelowOne = chosen("Momentum")
    weight_decay: NonNegative = chosen("Weight decay")


class Adam(Block):
    """Adam in Table 6.1."""

    betas: Annotated[list[BelowOne], Field(min_length=2, max_length=2)] = chosen(
        "beta_1 and beta_2"
    )
    weight_decay: NonNegative = chosen("Weight decay, added to the gradient")


class ShortRecipe(Block):
    """Table 6.1 for a CPU: after a warm-up, the rate falls linearly to zero, step by step."""

    alexnet_epochs: Count = chosen("AlexNet's epochs, unless its own `epochs` are fewer")
    vgg16_epochs: Count = chosen("The same for VGG-16")
    resnet18_epochs: Count = chosen("The same for ResNet-18")
    warm_up: BelowOne = chosen("The share of the steps in which the rate rises from zero")
    test_every: Count = chosen("Epochs between two passes over the test images")
    winograd: bool = chosen(
        "Whether a CPU takes Winograd's faster convolution where a layer's input has few pixels"
    )


class SecondRecipe(Block):
    """Figure 6.1's second pair of AlexNets, in which more of the random start decays."""

    sgd_step_size: Positive = chosen("SGD's first learning rate")
    adam_weight_decay: NonNegative = chosen("Adam's weight decay")


class OtherAdams(Block):
    """Two more choices for Adam in Table 6.1, as comparisons. They run from `seed` alone."""

    models: list[Model] = added("The networks that also train under both")
    weight_decay: NonNegative = added("The weight decay of the first, added to the gradient")
    decoupled_decay: NonNegative = added("The weight decay of the second, which is AdamW")


class ImageClassifiers(Block):
    """Section 6.1."""

    models: Sweep[Model] = chosen("The networks that Table 6.1 trains")
    alexnet: AlexNet
    vgg16: Network
    resnet18: Network
    sgd: Sgd
    adam: Adam
    recipe: Literal["full", "short"] = added("Table 6.1's recipe: full, or short for a CPU")
    short: ShortRecipe
    second_recipe: SecondRecipe
    other_adams: OtherAdams
    filter_seeds: Sweep[Literal["first", "fresh"]] = added(
        "Figure 6.1's AlexNets: two pairs from the first `seed`, and those from fresh seeds"
    )
    optimizers: Plugins = added("Your optimisers: `NAME: {class: ..., ARGUMENT: ...}`")
    drops: list[Fraction] = chosen(
        "The learning rate falls tenfold after these shares of the epochs"
    )
    crop_padding: Index = chosen("Padding of the random crop; images are also flipped")
    precision: Precision = chosen("Precision of the forward pass")
    seed: Index = chosen("The seed of Figure 6.1's pictures and, without `seeds`, of Table 6.1")
    seeds: Optional[Sweep[Index]] = added(
        "Several seeds, over which Table 6.1 and Figure 6.1's claim are judged"
    )
    fresh_seed: Index = added("Without `seeds`, the seed on which Figure 6.1's claim is tested")
    fresh_precision: Precision = chosen("Precision of the AlexNets from `fresh_seed`")


class CubicCnn(Block):
    """Section 6.5."""

    dimension: Several = stated("d")
    sparsity: Count = stated("s, the non-zero entries of a noise patch")
    noise_deviation: Positive = stated("sigma_p")
    feature_noise: BelowOne = stated("alpha")
    examples: Several = stated("n", size=True)
    test_examples: Several = stated("Test examples", size=True)
    batch_size: Optional[Count] = stated("Examples in a step; the paper takes all of them")
    width: Count = stated("m")
    initial_deviation: Positive = stated("sigma_0")
    penalty: NonNegative = stated("lambda")
    iterations: Count = stated("T", size=True)
    adam_step_size: Positive = stated("Adam's learning rate")
    gd_step_size: Positive = stated("GD's learning rate")
    seeds: Sweep[Index] = chosen("Seeds", size=True)
    optimizers: Plugins = added("Your optimisers: `NAME: {class: ..., ARGUMENT: ...}`")

    @model_validator(mode="after")
    def _noise_fits(self) -> Self:
        if self.sparsity >= self.dimension:
            raise ValueError(f"sparsity must be below dimension, which is {self.dimension}")
        return self


class TheoryConvex(Block):
    """Theorem 6.3.2. The data, the seeds and the CNN are those of `cubic_cnn`."""

    penalty: Positive = chosen("lambda of the linear model")
    adam_step_size: Positive = chosen("Adam's first learning rate")
    half_life: Count = chosen("Adam's rate is divided by 1 + k / half_life")
    tolerance: Positive = chosen("A run stops at this gradient norm")
    max_iterations: Count = chosen("Or after this many iterations")


class TheorySeeds(Block):
    """The setting of `cubic_cnn` on more seeds, in mini-batches, and with a linear model."""

    compared: Compared = chosen("The optimisers at the full batch; the claims need adam and gd")
    batch_size: Count = chosen("The size of a mini-batch")
    linear_adam_step_size: Positive = chosen("Adam's first learning rate on the linear model")
    linear_half_life: Count = chosen("That rate is divided by 1 + k / linear_half_life")
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class TheoryAdamSweep(Block):
    """Section 6.6: sweeps around `cubic_cnn`. AdamW and sign descent use Adam's learning rate."""

    compared: Compared = chosen("The optimisers; the claims need adam and gd")
    batch_sizes: Sweep[Count] = chosen("Batch sizes, beside the full batch")
    feature_noises: Sweep[BelowOne] = chosen("Values of alpha, beside Table 6.2's")
    penalties: Sweep[NonNegative] = chosen("Values of lambda, beside Table 6.2's")
    duration: Annotated[Fraction, Field(ge=1e-6)] = chosen(
        "Iterations are multiplied by this, and step sizes divided", size=True
    )
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class TheoryOverlap(Block):
    """Theorem 6.3.1 in more dimensions than `cubic_cnn` has. Sign descent uses Adam's rate."""

    dimensions: Sweep[Several] = chosen("Values of d, beside Table 6.2's", size=True)
    feature_noises: Sweep[BelowOne] = chosen("Values of alpha, beside Table 6.2's")
    feature_noise_dimension: Several = chosen("The d at which alpha varies")
    test_examples: Several = chosen("Test examples", size=True)
    tolerance: Positive = chosen(
        "A run stops at this size of the gradient: its Frobenius norm for GD, else its l1 norm"
    )
    max_iterations: Count = chosen("Or after this many iterations")
    duration: Annotated[Fraction, Field(ge=1e-6)] = chosen(
        "Those iterations are multiplied by this, and step sizes divided", size=True
    )
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class TheoryOptimizers(Block):
    """Table 6.2's question, asked of seven more optimisers, in the setting of `cubic_cnn`."""

    rate_factors: Sweep[Positive] = chosen("Multiples of each optimiser's central rate", size=True)
    tolerance: Positive = chosen("Every run stops at this Frobenius norm of the gradient")
    max_iterations: Count = chosen("Or after this many iterations")
    duration: Annotated[Fraction, Field(ge=1e-6)] = chosen(
        "Those iterations are multiplied by this, and rates divided", size=True
    )
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class Settings(General):
    """The chapter's blocks."""

    image_classifiers: ImageClassifiers
    cubic_cnn: CubicCnn
    theory_convex: TheoryConvex
    theory_seeds: TheorySeeds
    theory_adam_sweep: TheoryAdamSweep
    theory_overlap: TheoryOverlap
    theory_optimizers: TheoryOptimizers
