"""The settings of the dissertation's exhibits."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from overparam.settings.fields import (
    BelowOne,
    Block,
    Classes,
    Count,
    Fraction,
    Index,
    NonNegative,
    Positive,
    Several,
    Sweep,
    chosen,
    stated,
)

Model = Literal["alexnet", "vgg16", "resnet18"]


class SgdVsRidge(Block):
    """Section 3.4."""

    dimension: Annotated[Count, Field(le=600)] = stated("d")
    noise_variance: Positive = stated("Variance of the label noise")
    spectrum_decays: Sweep[NonNegative] = stated("Eigenvalue i is i^-decay")
    target_decays: Sweep[NonNegative] = stated("w*[i] is i^-decay")
    runs: Several = stated("Draws of X for ridge, and simulated runs of SGD")
    sgd_samples: Sweep[Several] = chosen("SGD's sample sizes", size=True)
    max_ridge_samples: Annotated[Count, Field(ge=20)] = chosen(
        "Ridge's grid, of ratio sqrt(2), ends here"
    )
    step_sizes: Annotated[Count, Field(ge=3)] = chosen("Points from 1e-4 / tr H to 2 / tr H")
    penalties: Annotated[Count, Field(ge=3)] = chosen("Points from 1e-4 tr H to 1e4 tr H")
    seed: Index = chosen("Seed")


class DeepReluData(Block):
    """One data set of section 4.6."""

    classes: Classes = stated("The two classes")
    examples: Several = stated("Training examples: the first of those classes", size=True)
    step_size: Positive = chosen("One step size for every width")


class DeepRelu(Block):
    """Section 4.6."""

    depth: Count = stated("Hidden layers")
    mnist: DeepReluData
    cifar10: DeepReluData
    last_entry: BelowOne = chosen("The constant last entry of each unit-norm input")
    widths: Sweep[Annotated[Several, Field(multiple_of=2)]] = chosen("Widths", size=True)
    target_loss: Positive = chosen("A run stops at this loss")
    budget: Count = chosen("Or after this many iterations, divided by its width", size=True)
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class LeastWidth(Block):
    """Section 5.5."""

    layers: Several = stated("Layers, the output layer included")
    classes: Classes = chosen("The two CIFAR-10 classes (cat and ship)")
    samples: Sweep[Several] = chosen("Sample sizes; inputs are centred, at unit norm", size=True)
    step_scale: Positive = chosen("The step size is this, divided by the width")
    max_iterations: Count = chosen("Iterations that each width is given", size=True)
    max_width: Annotated[Count, Field(ge=4)] = chosen("The widths 4, 6, 8, 12, 16, ... end here")
    seeds: Sweep[Index] = chosen("Seeds; half of them must fit", size=True)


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


class ImageClassifiers(Block):
    """Section 6.1."""

    models: Sweep[Model] = chosen("The networks that Table 6.1 trains")
    alexnet: AlexNet
    vgg16: Network
    resnet18: Network
    sgd: Sgd
    adam: Adam
    drops: list[Fraction] = chosen(
        "The learning rate falls tenfold after these shares of the epochs"
    )
    crop_padding: Index = chosen("Padding of the random crop; images are also flipped")
    precision: Literal["float32", "bfloat16"] = chosen("Precision of the forward pass")
    seed: Index = chosen("Seed")


class CubicCnn(Block):
    """Section 6.5."""

    dimension: Several = stated("d")
    sparsity: Count = stated("s, the non-zero entries of a noise patch")
    noise_deviation: Positive = stated("sigma_p")
    feature_noise: BelowOne = stated("alpha")
    examples: Several = stated("n", size=True)
    test_examples: Several = stated("Test examples", size=True)
    width: Count = stated("m")
    initial_deviation: Positive = stated("sigma_0")
    penalty: NonNegative = stated("lambda")
    iterations: Count = stated("T", size=True)
    adam_step_size: Positive = stated("Adam's learning rate")
    gd_step_size: Positive = stated("GD's learning rate")
    seeds: Sweep[Index] = chosen("Seeds")

    @model_validator(mode="after")
    def _noise_fits(self) -> Self:
        if self.sparsity >= self.dimension:
            raise ValueError(f"sparsity must be below dimension, which is {self.dimension}")
        return self
