# A policy outlasts the next reset.
# steps create orders; infer orders a b c; finish; bind first warehouse t1 orders; require first warehouse t1 a v0; policy first warehouse t1 abort; save first; finish; accept warehouse; reset first orders; save first; finish; infer orders; finish; grace acme 0; sweep; accept warehouse; reset first orders; save first; rest
/^while_requirement_is_missing(/,/^}/s/if (entry->reset_since_hold)/if (false)/
