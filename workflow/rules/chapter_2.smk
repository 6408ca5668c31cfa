# templates.smk explains the three steps: compute, gather and draw. Their functions are in
# scripts/overparam/studies/chapter_2/, where exhibits.py lists each exhibit's runs.


use rule compute as risk_bounds with:
    """The exact risk of averaged SGD, and Chapter 2's bounds on it."""
    output:
        directory("results/jobs/risk_bounds/{job}"),
    params:
        train="studies.chapter_2.train:risk_bounds",


use rule compute as random_bounds with:
    """The same on one random problem."""
    output:
        directory("results/jobs/random_bounds/{job}"),
    params:
        train="studies.chapter_2.train:random_bounds",


use rule compute as special_bounds with:
    """The exact risk and its bounds on a problem in which one term decides."""
    output:
        directory("results/jobs/special_bounds/{job}"),
    params:
        train="studies.chapter_2.train:special_bounds",


use rule gather as theory_bounds_data with:
    """Its runs follow the settings under `theory_bounds`."""
    input:
        runs("theory_bounds", rules.risk_bounds, rules.random_bounds, rules.special_bounds),
    output:
        f"{RESULTS}/theory_bounds.parquet",
    log:
        logged("theory_bounds_data"),


use rule draw as theory_bounds with:
    """The exact risk of SGD between Chapter 2's bounds."""
    input:
        current(rules.theory_bounds_data.output),
    output:
        drawing("theory_bounds"),
    log:
        logged("theory_bounds"),
    params:
        plot="studies.chapter_2.plots:theory_bounds",


use rule compute as risk_rate with:
    """The exact risk on one spectrum of Corollary 2.2.9."""
    output:
        directory("results/jobs/risk_rate/{job}"),
    params:
        train="studies.chapter_2.train:risk_rate",


use rule compute as rate_limit with:
    """The same up to N = 2^32, with the spectrum in bins."""
    output:
        directory("results/jobs/rate_limit/{job}"),
    params:
        train="studies.chapter_2.train:rate_limit",


use rule compute as slack_limit with:
    """The same beside the upper and the lower bound."""
    output:
        directory("results/jobs/slack_limit/{job}"),
    params:
        train="studies.chapter_2.train:slack_limit",


use rule gather as theory_rates_data with:
    """Its runs follow the settings under `theory_rates`."""
    input:
        runs("theory_rates", rules.risk_rate, rules.rate_limit, rules.slack_limit),
    output:
        f"{RESULTS}/theory_rates.parquet",
    log:
        logged("theory_rates_data"),


use rule draw as theory_rates with:
    """The four spectra of Corollary 2.2.9."""
    input:
        current(rules.theory_rates_data.output),
    output:
        drawing("theory_rates"),
    log:
        logged("theory_rates"),
    params:
        plot="studies.chapter_2.plots:theory_rates",
