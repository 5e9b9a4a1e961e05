# Sweep's publication does not close its holds as disabled.
s/if (disabling != NULL && disabling->committed)/if (false)/
