#include "sim/machine/format.h"

#include "sim/machine/access.h"

enum { LONGEST_STRING = 1 << 16, WIDEST_FIELD = 4096 };

typedef struct {
    Machine *machine;
    unsigned lane, used;
    uint64_t format, arguments, offset;
    char next;
} Printer;

typedef struct {
    char flags[8];
    int width, precision; // The precision is negative if there is none.
    unsigned bytes;
} FormatField;

static char advance(Printer *printer) {
    char current = printer->next;
    printer->next = (char)access_read(printer->machine, printer->lane, printer->format++, 1);
    return current;
}

static bool accept(Printer *printer, const char *any_of) {
    return printer->next && strchr(any_of, printer->next) && advance(printer);
}

static uint64_t argument(Printer *printer, unsigned bytes) {
    printer->offset = (printer->offset + bytes - 1) / bytes * bytes + bytes;
    printer->used++;
    if (!printer->arguments) return 0;
    uint64_t address = printer->arguments + printer->offset - bytes;
    // A format that does not match its arguments may ask for 8 bytes where only 4 are aligned.
    uint64_t low = access_read(printer->machine, printer->lane, address, 4);
    if (bytes == 4) return low;
    return low | access_read(printer->machine, printer->lane, address + 4, 4) << 32;
}

static int read_count(Printer *printer) {
    int count = 0;
    if (accept(printer, "*")) count = (int32_t)argument(printer, 4);
    while (g_ascii_isdigit(printer->next)) {
        int digit = advance(printer) - '0';
        count = CLAMP(count, 0, WIDEST_FIELD) * 10 + digit;
    }
    return CLAMP(count, -WIDEST_FIELD, WIDEST_FIELD);
}

static FormatField read_field(Printer *printer) {
    FormatField field = {.precision = -1, .bytes = 4};
    for (char flag; flag = printer->next, accept(printer, "-+ #0");)
        if (!strchr(field.flags, flag)) field.flags[strlen(field.flags)] = flag;
    field.width = read_count(printer);
    if (accept(printer, ".")) field.precision = read_count(printer);
    while (field.bytes > 1 && accept(printer, "h")) field.bytes /= 2;
    while (accept(printer, "lzjtL")) field.bytes = 8;
    return field;
}

void format_string(Machine *machine, unsigned lane, uint64_t address, size_t most) {
    if (!address) g_string_append(machine->output, "(null)");
    for (size_t i = 0; address && i < MIN(most, LONGEST_STRING); i++) {
        char c = (char)access_read(machine, lane, address + i, 1);
        if (!c) return;
        g_string_append_c(machine->output, c);
    }
}

// Pads what has been written since `start` to the field's width.
static void pad(GString *output, size_t start, const FormatField *field) {
    bool left = field->width < 0 || strchr(field->flags, '-');
    while (output->len - start < (size_t)ABS(field->width))
        g_string_insert_c(output, left ? -1 : (gssize)start, ' ');
}

static void print_integer(Printer *printer, const FormatField *field, char conversion) {
    uint64_t value = argument(printer, MAX(field->bytes, 4)) << (64 - 8 * field->bytes);
    char format[24];
    g_snprintf(format, sizeof format, "%%%s*.*ll%c", field->flags, conversion);
    if (strchr("di", conversion))
        value = (uint64_t)((int64_t)value >> (64 - 8 * field->bytes));
    else
        value >>= 64 - 8 * field->bytes;
    g_string_append_printf(printer->machine->output, format, field->width, field->precision,
                           (long long)value);
}

static void print_real(Printer *printer, const FormatField *field, char conversion) {
    uint64_t bits = argument(printer, 8);
    double value;
    memcpy(&value, &bits, sizeof value);
    char format[24];
    GString *output = printer->machine->output;
    size_t start = output->len;
    g_snprintf(format, sizeof format, "%%%s*.*%c", field->flags, conversion);
    g_string_append_printf(output, format, field->width, field->precision, value);
    g_strdelimit(output->str + start, ",", '.'); // Whatever the host's locale.
}

static void print_field(Printer *printer) {
    GString *output = printer->machine->output;
    FormatField field = read_field(printer);
    size_t start = output->len;
    if (!printer->next) return;
    char conversion = advance(printer);
    if (strchr("diouxX", conversion)) {
        print_integer(printer, &field, conversion);
    } else if (strchr("eEfFgGaA", conversion)) {
        print_real(printer, &field, conversion);
    } else if (conversion == 's') {
        format_string(printer->machine, printer->lane, argument(printer, 8),
                      (size_t)field.precision);
    } else if (conversion == 'p') {
        g_string_append_printf(output, "%p", GSIZE_TO_POINTER(argument(printer, 8)));
    } else if (conversion == 'c') {
        char c = (char)argument(printer, 4);
        if (c) g_string_append_c(output, c);
    } else {
        g_string_append_c(output, '%');
        if (conversion != '%') g_string_append_c(output, conversion);
    }
    pad(output, start, &field);
}

unsigned format_print(Machine *machine, unsigned lane, uint64_t format, uint64_t arguments) {
    Printer printer = {machine, lane, 0, format, arguments};
    size_t start = machine->output->len;
    advance(&printer);
    while (printer.next && machine->output->len - start < LONGEST_STRING) {
        if (accept(&printer, "%"))
            print_field(&printer);
        else
            g_string_append_c(machine->output, advance(&printer));
    }
    return printer.used;
}
