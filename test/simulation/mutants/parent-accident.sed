# A parent that has lost its name in "held" passes for the user's.
# steps create orders; infer orders a b c; finish; bind first warehouse t1 orders; infer orders n/x; declare first orders n; exclude first warehouse t1 n/x; save first; finish; reset first orders; save first; finish; rename first warehouse t1 t2; save first; finish
/^recover_parent(/,/^{/s/^{/{ return;/
