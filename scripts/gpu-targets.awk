# Prints each speed target of the portable CUDA kernels beside what was measured, and exits with 1
# if one is missed. Its input is `flopworth report --format csv` of a default run, and optionally of
# a run at SHOC's sizes; that one's file has the name shoc-sizes.json.
#   shoc_rates: "scan=1 sort=2 ...", SHOC's FP32 rates in our units, or empty
#   is_judged:  0 where the sizes are too small for a rate to mean anything

# No cell that is read here is quoted, so the quoted ones are emptied before the split.
function split_cells(line,    unquoted, count, i, parts) {
  count = split(line, parts, "\"")
  for (i = 1; i <= count; i += 2) unquoted = unquoted parts[i]
  split(unquoted, cells, ",")
}

function get_field(name) { return name in columns ? cells[columns[name]] : "" }

function print_ratio(name, ours, peer_name, peer, target,    outcome) {
  if (!(ours > 0 && peer > 0)) {
    ++unmeasured_count
    printf "%-7s %-26s %9s  %-14s %9s %6s %6s  not measured\n", device, name, "", peer_name, "", "", target
    return
  }
  outcome = target == "" ? "" : !is_judged ? "not judged" : ours / peer >= target ? "met" : "MISSED"
  ++counts[outcome]
  printf "%-7s %-26s %9.5g  %-14s %9.5g %6.3f %6s  %s\n", device, name, ours, peer_name, peer,
    ours / peer, target, outcome
}

# `row` is "BENCHMARK CASE PRECISION", with " N" for a transform.
function compare_with_library(row, library, target) {
  print_ratio(row, rates[device, row, "portable"], library, rates[device, row, library], target)
}

function check_precision(precision,    copy, peak, stencil_bytes) {
  copy = rates[device, "memory-bandwidth copy " precision, "driver"]
  print_ratio("copy " precision, rates[device, "memory-bandwidth copy " precision, "portable"],
              "driver copy", copy, 0.98)
  print_ratio("triad " precision, rates[device, "memory-bandwidth triad " precision, "portable"],
              "driver copy", copy, 0.98)
  compare_with_library("reduction sum " precision, "cub", 0.98)
  peak = rates[device, "peak-flops fma " precision, "portable"]
  print_ratio("peak-flops " precision, peak, "lanes x clock",
              clock_fractions[device, precision] > 0 ? peak / clock_fractions[device, precision] : 0, 0.97)
  compare_with_library("scan sum " precision, "cub", 1.05)
  # cuBLAS computes FP64 on the matrix units, which the portable kernel does not use.
  compare_with_library("gemm nn " precision, "cublas", precision == "fp32" ? 0.9 : "")
  compare_with_library("fft forward " precision " 512", "cufft", 0.95)
  compare_with_library("fft forward " precision " 4096", "cufft", 0.95)
  # A point is 11 flops, one read and one write.
  stencil_bytes = rates[device, "stencil nine-point " precision, "portable"] / 11 * (precision == "fp32" ? 8 : 16)
  print_ratio("stencil " precision ", GB/s", stencil_bytes, "driver copy", copy, 0.9)
  compare_with_library("spmv csr " precision, "cusparse", 1)
}

function compare_with_shoc(    count, entries, i, entry, product) {
  count = split(shoc_rates, entries, " ")
  product = count == 5
  for (i = 1; i <= count; ++i) {
    split(entries[i], entry, "=")
    print_ratio(entry[1] " at SHOC's size", best_rates[device, entry[1]], "SHOC", entry[2] + 0, "")
    product *= entry[2] > 0 ? best_rates[device, entry[1]] / entry[2] : 0
  }
  print_ratio("geometric mean over SHOC", product ^ (1 / 5), "SHOC", 1, 2)
}

{ split_cells($0) }
NR == 1 { for (i in cells) columns[cells[i]] = i; next }
get_field("device") !~ /^cuda:/ || get_field("status") != "ok" { next }
{
  device = get_field("device")
  benchmark = get_field("benchmark")
  rate = get_field("median") + 0
}
get_field("file") ~ /shoc-sizes\.json$/ {
  if (rate > best_rates[device, benchmark]) best_rates[device, benchmark] = rate
  next
}
{
  if (!(device in is_listed)) devices[is_listed[device] = ++device_count] = device
  row = benchmark " " get_field("case") " " get_field("precision")
  rates[device, row (benchmark == "fft" ? " " get_field("n") : ""), get_field("variant")] = rate
  if (benchmark == "peak-flops") {
    clock_fractions[device, get_field("precision")] = get_field("fraction_of_clock_peak") + 0
  }
}

END {
  printf "%-7s %-26s %9s  %-14s %9s %6s %6s\n", "device", "kernel", "ours", "against", "its", "ratio", "target"
  for (number = 1; number <= device_count; ++number) {
    device = devices[number]
    check_precision("fp32")
    check_precision("fp64")
    compare_with_library("sort pairs fp32", "cub", 0.95)
    if (device == "cuda:0") compare_with_shoc()
  }
  printf "%d targets met, %d missed, %d not measured\n", counts["met"], counts["MISSED"], unmeasured_count
  exit counts["MISSED"] > 0 || device_count == 0
}
