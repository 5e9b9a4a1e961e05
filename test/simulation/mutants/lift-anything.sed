# Any entry may be lifted.
# steps create orders; infer orders a b c; finish; bind first warehouse t1 orders; save first; finish; reset first orders; save first; finish; require first warehouse t1 typo v0; save first; finish
/^may_be_lifted(/,/^{/s/^{/{ return true;/
