-- The end of every update script.  An extension that was detached stays so.

SELECT flowrules._convert();
SELECT flowrules._attach() WHERE EXISTS (SELECT FROM flowrules._triggers WHERE state <> 'missing');
