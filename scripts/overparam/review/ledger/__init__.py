"""The claims, with the statistic and the criterion that judge each."""
