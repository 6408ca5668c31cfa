"""The verdicts, the page and the recorded results, with their audit."""

from overparam.store.sources import import_package_as_read

import_package_as_read()
