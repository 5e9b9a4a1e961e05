# A reset under policy abort needs no consent.
# steps create orders; infer orders a b c; finish; bind first warehouse t1 orders; policy first warehouse t1 abort; save first; finish; reset first orders; save first
/^foresee_policy(/,/^}/s/task->has_consent/true/
