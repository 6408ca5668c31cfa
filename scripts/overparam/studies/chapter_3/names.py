"""How figures and claims name things."""

THEOREMS = {
    number: f"{'Corollary' if number in ('3.4.3', '3.4.4') else 'Theorem'} {number}"
    for number in ("3.3.1", "3.3.2", "3.4.2", "3.4.3", "3.4.4", "3.4.5", "3.4.6")
}
