# release() gives up if the model cannot be read.
# test operator_sweep
/^release_holds(/,/^}/s/stored_materialization(live->spec)->problem != NULL/false/
