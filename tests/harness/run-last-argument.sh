for last; do :; done
exec sh "$last" "$@"
