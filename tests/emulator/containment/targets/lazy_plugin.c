/* It loads only if its functions are bound when they are first called. */
void not_installed(void);

void never_called(void) { not_installed(); }
