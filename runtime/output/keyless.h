// A lesson's words for a page, which lacks some or all of the explorer's keys.
#pragma once

// "Press e and change the block" keeps its task, "Tab to the Code view" becomes "Open the Code
// view" if there are any keys, and any other sentence goes that names a key which is not among
// `keys`. Free with g_free.
char *keyless_text(const char *text, const char *keys);
