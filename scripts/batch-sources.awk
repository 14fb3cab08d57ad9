# Reads CMake's compile_commands.json, and joins the listed sources of each layer into a few large
# ones: DIRECTORY/N.cpp, with their paths in DIRECTORY/N.cpp.parts and a compile_commands.json of their
# own. Sources that declare the same name at namespace scope are kept apart.
#   awk -v directory=DIRECTORY -v root=ROOT -f batch-sources.awk SOURCE_LIST compile_commands.json

function parse_json_value(line) {
  sub(/^ *"[a-z]*": "/, "", line)
  sub(/",?$/, "", line)
  return line
}

function read_names(source, names,    line, space) {
  while ((getline line <source) > 0) {
    if (line ~ /^namespace [a-z]/ && space == "") {
      space = line
    } else if (line ~ /^[A-Za-z[]/ && line !~ /^(namespace|template|TEST|INSTANTIATE|HWY_|using testing)/) {
      sub(/ *(\(| = | final| : |\{|;).*/, "", line)
      sub(line ~ /^using/ ? ".*[ :]" : ".*[ *&]", "", line)
      names[line == "main" ? line : space line] = 1
    }
  }
  close(source)
}

function can_join_batch(batch, layer, names,    name) {
  for (name in names) {
    if ((batch, name) in declared) {
      return 0
    }
  }
  return layer_of[batch] == layer && size[batch] < 32
}

# A batch gets the definitions and the include directories of all its sources.
function add_flags(batch, flags,    words, count, i) {
  gsub(/-isystem /, "-isystem", flags)
  count = split(flags, words, " ")
  for (i = 1; i <= count; ++i) {
    if (!((batch, words[i]) in has_flag)) {
      has_flag[batch, words[i]] = 1
      flags_of[batch] = flags_of[batch] " " words[i]
    }
  }
}

function add(source, flags,    names, name, layer, batch, joined, line) {
  read_names(source, names)
  layer = substr(source, length(root) + 2)
  sub(layer ~ /^backends\/(cpu|cuda|mpi|opencl)\// ? "/[^/]*$" : "/.*", "", layer)
  if (source ~ /mock|misbehaving_driver|faulty_mpi/) {
    layer = source ~ /cuda_mock/ ? "cuda_mock" : source  # they redefine others' functions
  }
  for (batch = 1; batch <= batches && !can_join_batch(batch, layer, names); ++batch) {
  }
  if (batch > batches) {
    layer_of[++batches] = layer
  }
  ++size[batch]
  add_flags(batch, flags)
  for (name in names) {
    declared[batch, name] = 1
  }
  joined = directory "/" batch ".cpp"
  while ((getline line <source) > 0) {
    print line >joined
  }
  close(source)
  print source >(joined ".parts")
}

NR == FNR { is_selected[root "/" $0] = 1; next }
/^ *"command":/ { flags = parse_json_value($0); sub(/ -o .*/, "", flags) }
/^ *"file": .*\.cpp"/ && parse_json_value($0) in is_selected && !seen[parse_json_value($0)]++ { add(parse_json_value($0), flags) }
END {
  database = directory "/compile_commands.json"
  for (batch = 1; batch <= batches; ++batch) {
    printf "%s{\"directory\": \"%s\", \"file\": \"%d.cpp\", \"command\": \"%s -c %d.cpp\"}\n",
      batch == 1 ? "[" : ",", directory, batch, substr(flags_of[batch], 2), batch >database
  }
  print "]" >database
}
