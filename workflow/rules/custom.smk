use rule compute as own_problem with:
    """Both papers' tools on your file."""
    wildcard_constraints:
        job=r"own_problem-\w+",


use rule gather as gather_custom with:
    wildcard_constraints:
        exhibit="custom",


use rule draw as custom with:
    """The theorems on your own regression problem, named by the setting custom.path."""
    input:
        results("custom"),
    output:
        drawing("custom"),
    log:
        logged("custom"),
