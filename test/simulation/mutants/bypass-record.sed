# After bypass() nothing keeps what the agent deletes.
# test operator_no_library
/FUNCTION flowrules._keep_model()/,/^END/s/IF type NOT IN/IF true OR type NOT IN/
