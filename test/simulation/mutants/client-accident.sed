# What a client drops stays dropped.
# steps create orders; infer orders a b c; finish; bind first warehouse t1 orders; require first warehouse t1 a v0; save first; finish; reset first orders; save first; finish; strip first warehouse t1; save first
/^recover_from_client(/,/^{/s/^{/{ return;/
