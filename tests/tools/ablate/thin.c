/* The program `flaws`, with its code in a library. */
int flaws(int argc, char** argv);

int main(int argc, char** argv) { return flaws(argc, argv); }
