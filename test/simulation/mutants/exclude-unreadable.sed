# exclude_field() tells of a collection that the task may not read.
# test reset_release
/^bindings_of(/,/^}/s/may_read = /may_read = true || /
