"""From settings to runs and jobs. Only this package knows the list of studies."""

from overparam.store.sources import import_package_as_read

import_package_as_read()
