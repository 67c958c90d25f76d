# Prints the C file that runtime/system/embedded.h declares. It is awk so that `make install` needs no Python.
#
#   LC_ALL=C awk -f csrc/embed.awk kernels/*.cl ... database/*.txt

# Prints a file's lines as string literals, each included kernel in place of its first #include.
function print_text(path, seen,    line, parts, found) {
  if (path in seen) return
  seen[path] = 1
  while ((found = (getline line < path)) > 0) {
    sub(/^\357\273\277/, "", line)  # a byte-order mark
    sub(/\r$/, "", line)
    if (path ~ /\.cl$/ && line ~ /^[ \t]*#[ \t]*include[ \t]*"/) {
      split(line, parts, "\"")
      print_text("kernels/" parts[2], seen)
    } else {
      gsub(/["\\?]/, "\\\\&", line)  # two question marks may start a trigraph
      print "   \"" line "\\n\""
    }
  }
  close(path)
  if (found < 0) {
    print "cannot read " path > "/dev/stderr"
    exit 1
  }
}

function print_list(name, folder,    i, seen) {
  print "const clb_embedded_file " name "[] = {"
  for (i = 1; i < ARGC; i++) {
    if (index(ARGV[i], folder) != 1) continue
    print "  {\"" substr(ARGV[i], length(folder) + 1) "\", \"\""
    split("", seen)
    print_text(ARGV[i], seen)
    print "  },"
  }
  print "  {0, 0},\n};"
}

BEGIN {
  print "#include \"runtime/system/embedded.h\""
  print_list("clb_kernel_files", "kernels/")
  print_list("clb_database_files", "database/")
}
