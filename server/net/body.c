#include "server/net/body.h"

#include <sys/param.h>

static int hex_value(char byte)
{
    if (byte >= '0' && byte <= '9')
        return byte - '0';
    int lower = byte | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static enum body_place after_size(char byte)
{
    if (byte == ' ' || byte == '\t')
        return BODY_SIZE_BLANKS;
    if (byte == ';')
        return BODY_EXTENSION;
    return byte == '\r' ? BODY_SIZE_LF : BODY_MALFORMED;
}

static enum body_place within_size(struct body *body, char byte)
{
    int digit = hex_value(byte);
    if (digit < 0)
        return body->place == BODY_SIZE_START ? BODY_MALFORMED : after_size(byte);
    if (body->left >> 56)
        return BODY_MALFORMED;
    body->left = body->left * 16 + (uint64_t)digit;
    return BODY_SIZE;
}

static enum body_place within_line(char byte, enum body_place same, enum body_place after_cr)
{
    if (byte == '\r')
        return after_cr;
    return (unsigned char)byte < ' ' && byte != '\t' ? BODY_MALFORMED : same;
}

static enum body_place expect(char byte, char wanted, enum body_place next)
{
    return byte == wanted ? next : BODY_MALFORMED;
}

static enum body_place after_framing_byte(struct body *body, char byte)
{
    switch (body->place) {
    case BODY_SIZE_START:
    case BODY_SIZE:
        return within_size(body, byte);
    case BODY_SIZE_BLANKS:
        return after_size(byte);
    case BODY_EXTENSION:
        return within_line(byte, BODY_EXTENSION, BODY_SIZE_LF);
    case BODY_SIZE_LF:
        return expect(byte, '\n', body->left ? BODY_CHUNK : BODY_TRAILER_START);
    case BODY_CHUNK_CR:
        return expect(byte, '\r', BODY_CHUNK_LF);
    case BODY_CHUNK_LF:
        return expect(byte, '\n', BODY_SIZE_START);
    case BODY_TRAILER_START:
        return within_line(byte, BODY_TRAILER, BODY_LAST_LF);
    case BODY_TRAILER:
        return within_line(byte, BODY_TRAILER, BODY_TRAILER_LF);
    case BODY_TRAILER_LF:
        return expect(byte, '\n', BODY_TRAILER_START);
    default:
        return expect(byte, '\n', BODY_DONE);
    }
}

static struct span take_content(struct body *body, struct span *input)
{
    struct span content = *input;
    if (body->place != BODY_UNTIL_CLOSE) {
        content.length = (size_t)MIN(input->length, body->left);
        body->left -= content.length;
        if (body->left == 0)
            body->place = body->place == BODY_CHUNK ? BODY_CHUNK_CR : BODY_DONE;
    }
    *input = span_after(*input, content.length);
    return content;
}

struct span body_take(struct body *body, struct span *input)
{
    while (input->length && body_continues(body)) {
        if (body->place == BODY_COUNTED || body->place == BODY_CHUNK || body->place == BODY_UNTIL_CLOSE)
            return take_content(body, input);
        body->place = after_framing_byte(body, input->at[0]);
        *input = span_after(*input, 1);
    }
    return (struct span){input->at, 0};
}
