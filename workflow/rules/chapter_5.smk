rule table_5_1:
    """The comparison of published bounds. It has no experiment."""
    input:
        build.exhibit("table_5_1"),


rule fig_5_1:
    """The least width that reaches zero training error."""
    input:
        build.exhibit("fig_5_1"),
