# A touch overwrites a counter or a "disable".
# steps create orders; infer orders a b c; finish; bind first warehouse t1 orders; require first warehouse t1 a v0; depth first warehouse t1 0; save first; finish; reset first orders; save first; finish; pause; infer orders a; finish; resume; touch warehouse; validate warehouse; sweep; commit warehouse
/^repeat_amendments(/,/^{/s/^{/{ return;/
