# shellcheck shell=bash
# Help comes before any work, wherever it stands among the arguments. The caller defines `usage`.

exit_if_help_is_asked() {
  local word
  for word; do
    case $word in -h | -help | --help | --help[=-]*) usage && exit 0 ;; esac
  done
}
