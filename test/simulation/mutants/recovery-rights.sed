# A recovery is drafted for a user who may not edit the capture.
# test operator_arguments
/^check_editor(/,/^}/s/!host_may_edit(user_id, name)/false/
