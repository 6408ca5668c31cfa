use rule compute as risk_bounds with:
    """The exact risk of averaged SGD, and Chapter 2's bounds on it."""
    wildcard_constraints:
        job=r"risk_bounds-\w+",


use rule compute as random_bounds with:
    """The same on one random problem."""
    wildcard_constraints:
        job=r"random_bounds-\w+",


use rule compute as special_bounds with:
    """The exact risk and its bounds on a problem in which one term decides."""
    wildcard_constraints:
        job=r"special_bounds-\w+",


use rule gather as gather_bounds with:
    wildcard_constraints:
        exhibit="theory_bounds",


use rule draw as theory_bounds with:
    """The exact risk of SGD between Chapter 2's bounds."""
    input:
        results("theory_bounds"),
    output:
        drawing("theory_bounds"),
    log:
        logged("theory_bounds"),


use rule compute as risk_rate with:
    """The exact risk on one spectrum of Corollary 2.2.9."""
    wildcard_constraints:
        job=r"risk_rate-\w+",


use rule compute as rate_limit with:
    """The same up to N = 2^32, with the spectrum in bins."""
    wildcard_constraints:
        job=r"rate_limit-\w+",


use rule compute as slack_limit with:
    """The same beside the upper and the lower bound."""
    wildcard_constraints:
        job=r"slack_limit-\w+",


use rule gather as gather_rates with:
    wildcard_constraints:
        exhibit="theory_rates",


use rule draw as theory_rates with:
    """The four spectra of Corollary 2.2.9."""
    input:
        results("theory_rates"),
    output:
        drawing("theory_rates"),
    log:
        logged("theory_rates"),
