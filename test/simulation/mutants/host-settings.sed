# The settings that the host's code makes stay.
# test operator_host_code
s/AtEOXact_GUC(false, nest_level)/AtEOXact_GUC(true, nest_level)/
