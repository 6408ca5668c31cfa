"""Keys, stored files and jobs: what turns experiments into a workflow."""

from overparam.store.sources import import_package_as_read

import_package_as_read()  # Before any study is imported, however the process was started.
