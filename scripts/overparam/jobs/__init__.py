"""What one job does: it computes runs, gathers them or draws them."""

from overparam.store.sources import import_package_as_read

import_package_as_read()
