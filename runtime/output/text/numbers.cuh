
// The numbers of a text file, or the samples of a PGM or PPM image, one at a time.
struct Numbers {
    FILE *file;
    int sample_bytes = 0; // Of a binary image.
    Numbers(const char *path, int header_lines) : file(open_file(path)) {
        if (getc(file) != 0xEF || getc(file) != 0xBB || getc(file) != 0xBF) rewind(file);
        while (header_lines--) skip_line();
    }
    // An image starts with its kind, width, height and brightest value.
    Numbers(const char *path, long samples, bool) : file(open_file(path)) {
        bool binary = getc(file) == 'P' && getc(file) >= '5';
        next(), next();
        long double brightest = next();
        if (!binary) return;
        sample_bytes = brightest > 255 ? 2 : 1;
        long start = ftell(file) + 1;
        bool two = getc(file) == '\r' && getc(file) == '\n' && fseek(file, 0, SEEK_END) == 0;
        fseek(file, start + (two && ftell(file) == start + 1 + samples * sample_bytes), SEEK_SET);
    }
    ~Numbers() { fclose(file); }
    void skip_line() {
        int c;
        do c = getc(file); while (c != EOF && c != '\n' && c != '\r');
        if (c == '\r' && (c = getc(file)) != '\n') ungetc(c, file);
    }
    long double next() {
        long double value = 0;
        for (int i = 0; i < sample_bytes; i++) value = 256 * value + getc(file);
        if (sample_bytes) return value;
        int c;
        while ((c = getc(file)) != EOF && strchr(" \t\r\n\f\v,;#", c)) if (c == '#') skip_line();
        ungetc(c, file);
        if (fscanf(file, "%Lf", &value) == 1) return value;
        printf("a file has too few numbers\n");
        exit(2);
    }
};
