# bypass() does not pause.
# test operator_no_library
/FUNCTION flowrules.bypass()/,/^END/s/PERFORM flowrules.pause();//
