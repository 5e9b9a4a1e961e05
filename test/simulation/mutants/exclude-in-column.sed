# exclude_field() accepts a field that lies inside a column.
# test reset_release
/^check_binding(/,/^}/s/built_binding_selects(table, parent)/false/
