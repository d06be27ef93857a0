
inline void read_file(const char *path, void *into, size_t bytes) {
    FILE *file = fopen(path, "rb");
    if (!file || fread(into, 1, bytes, file) != bytes) {
        printf("cannot read %zu bytes from %s\n", bytes, path);
        exit(2);
    }
    fclose(file);
}
