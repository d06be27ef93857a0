
inline FILE *open_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (file) return file;
    printf("cannot open %s\n", path);
    exit(2);
}

inline void read_file(const char *path, void *into, size_t bytes) {
    FILE *file = open_file(path);
    if (fread(into, 1, bytes, file) != bytes) {
        printf("cannot read %zu bytes from %s\n", bytes, path);
        exit(2);
    }
    fclose(file);
}
