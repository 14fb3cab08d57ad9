// Imports SHOC's results: the CSV file that its driver.pl writes, or its authors' published table.
#pragma once

#include "results/importer.hpp"

namespace flopworth::results::shoc {

// If neither the table nor `request.device_name` names the device, the file's stem does.
ImportResult import_results(const ImportRequest& request);

}  // namespace flopworth::results::shoc
