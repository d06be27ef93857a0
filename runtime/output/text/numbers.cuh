
// The numbers of a text file, or the samples of a PGM or PPM image, one at a time.
struct Numbers {
    char *text, number[402];
    size_t size;
    TableReader reader;
    int sample_bytes = 0; // Of a binary image.
    Numbers(const char *path, TableFormat format) {
        FILE *file = open_file(path);
        fseek(file, 0, SEEK_END);
        size = ftell(file);
        fclose(file);
        text = (char *)calloc(size + 1, 1);
        read_file(path, text, size);
        reader = table_reader(text, format);
    }
    // An image starts with its kind, width, height and brightest value.
    Numbers(const char *path, long samples) : Numbers(path, TableFormat{0, "", '.', 0, "", 0, false}) {
        next(), next(), next();
        const char *end = next().end;
        if (text[1] < '5') return;
        sample_bytes = atoi(number) > 255 ? 2 : 1;
        bool two = text + size - end == 2 + samples * sample_bytes && end[0] == '\r' && end[1] == '\n';
        reader.at = end + 1 + two;
    }
    ~Numbers() { free(text); }
    TableCell next() {
        TableCell cell = {};
        if (sample_bytes && reader.at + sample_bytes <= text + size) {
            unsigned sample = 0;
            for (int i = 0; i < sample_bytes; i++) sample = 256 * sample + (unsigned char)*reader.at++;
            snprintf(number, sizeof number, "%u", sample);
        } else if (!sample_bytes && table_next_cell(&reader, &cell)) {
            table_spell(&reader.format, cell, number, sizeof number);
        } else {
            printf("a file has too few numbers\n");
            exit(2);
        }
        return cell;
    }
    double real() { return next(), strtod(number, nullptr); }
    // A double cannot hold every 64-bit number.
    long double whole() { return next(), strtold(number, nullptr); }
};
