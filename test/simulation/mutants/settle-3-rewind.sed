# A build that saw the field without its entry is not rewound.
s/settling->rewind = settling->rebuild = true;/return;/
