# The host's code may leave work for its caller.
# test operator_host_code
/^security_for(/,/^}/s/security |= SECURITY_RESTRICTED_OPERATION;/security |= 0;/
