"""Text for LaTeX and Markdown. It is shown as typed, but for the formulas in a `Label`."""

import re
import unicodedata

from overparam.drawing import style
from overparam.errors import UserError

FORMULA = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$")
TEX_ESCAPES = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\n": " ",
}
# What pdflatex cannot read as text, as mathematics that needs no package.
TEX_SYMBOLS = {
    "α": r"\alpha",
    "β": r"\beta",
    "γ": r"\gamma",
    "δ": r"\delta",
    "ε": r"\varepsilon",
    "ζ": r"\zeta",
    "η": r"\eta",
    "θ": r"\theta",
    "ι": r"\iota",
    "κ": r"\kappa",
    "λ": r"\lambda",
    "μ": r"\mu",
    "ν": r"\nu",
    "ξ": r"\xi",
    "ο": "o",
    "π": r"\pi",
    "ρ": r"\rho",
    "σ": r"\sigma",
    "ς": r"\varsigma",
    "τ": r"\tau",
    "υ": r"\upsilon",
    "φ": r"\varphi",
    "χ": r"\chi",
    "ψ": r"\psi",
    "ω": r"\omega",
    "ϵ": r"\epsilon",
    "ϑ": r"\vartheta",
    "ϕ": r"\phi",
    "ϖ": r"\varpi",
    "ϱ": r"\varrho",
    "Γ": r"\Gamma",
    "Δ": r"\Delta",
    "Θ": r"\Theta",
    "Λ": r"\Lambda",
    "Ξ": r"\Xi",
    "Π": r"\Pi",
    "Σ": r"\Sigma",
    "Υ": r"\Upsilon",
    "Φ": r"\Phi",
    "Ψ": r"\Psi",
    "Ω": r"\Omega",
    **{
        greek: rf"\mathrm{{{latin}}}"
        for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)
    },
    "−": "-",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "≈": r"\approx",
    "∝": r"\propto",
    "∞": r"\infty",
    "∇": r"\nabla",
    "∂": r"\partial",
    "√": r"\surd",
    "∆": r"\Delta",
    "ℓ": r"\ell",
    "′": r"{}^\prime",
    "∈": r"\in",
    "‖": r"\|",
}
TEX_ACCENTS = {"\N{COMBINING ACUTE ACCENT}": r"\acute", "\N{COMBINING DIAERESIS}": r"\ddot"}


class Label(str):
    r"""Text from `style.labels`. Between two dollar signs is a formula, and \$ is a dollar sign."""


def label(name: str, default: str) -> str:
    """What `style.labels` calls an optimiser, a setting or a column, or else `default`."""
    text = style.current().labels.get(name)
    if text is None:
        return default
    for formula in FORMULA.findall(text):
        from matplotlib.mathtext import MathTextParser  # Most tables do without matplotlib.

        try:
            MathTextParser("path").parse(f"${formula}$")
        except ValueError as error:
            raise UserError(
                f"style.labels.{name}: cannot read the formula ${formula}$. Write it in single "
                rf"quotes, and a dollar sign as \$. {str(error).splitlines()[-1]}"
            ) from None
    return Label(text)


def joined(*parts: str) -> Label:
    """Labels and plain texts in a row, each still read as what it is."""
    return Label("".join(p if isinstance(p, Label) else p.replace("$", r"\$") for p in parts))


def as_typed(text: str) -> str:
    """`text` where formulas cannot be typeset."""
    return text.replace(r"\$", "$") if isinstance(text, Label) else text


def markdown_text(text: str) -> str:
    """`text`, which Markdown then shows as it is."""
    return re.sub(r"([\\`*|<>\[\]$]|(?<!\w)_|_(?!\w))", r"\\\1", as_typed(text))


def tex(text: str) -> str:
    """`text`, which pdflatex then shows as it is."""
    if not isinstance(text, Label):
        letters = unicodedata.normalize("NFC", text)
        return "".join(TEX_ESCAPES.get(letter) or _tex_letter(letter) for letter in letters)
    pieces = FORMULA.split(text)  # Text and formulas take turns.
    pieces[::2] = [tex(piece.replace(r"\$", "$")) for piece in pieces[::2]]
    pieces[1::2] = [f"${''.join(map(_tex_letter, piece))}$" for piece in pieces[1::2]]
    return "".join(pieces)


def _tex_letter(letter: str) -> str:
    symbol = _symbol(letter)
    return rf"\ensuremath{{{symbol}}}" if symbol else letter


def _symbol(letter: str) -> str | None:
    """The mathematics for a Greek letter, a sign, a subscript or a superscript."""
    if letter in TEX_SYMBOLS:
        return TEX_SYMBOLS[letter]
    base, *accents = list(unicodedata.normalize("NFKD", letter))
    symbol = TEX_SYMBOLS.get(base)
    if position := {"<sub>": "_", "<super>": "^"}.get(
        unicodedata.decomposition(letter).partition(" ")[0]
    ):
        return rf"{{}}{position}{{{symbol or base}{''.join(accents)}}}"
    if symbol is None:
        return None
    for accent in accents:
        symbol = f"{TEX_ACCENTS.get(accent, '')}{{{symbol}}}"
    return symbol
