/* OpenSSL's errors as one number, and that number as words. */
#include <openssl/err.h>
#include <stdio.h>

#include "server/net/tls/context.h"

/* A failure is the negated reason of libssl, or the negated result of a verification with this added. */
enum {
    OF_CERTIFICATE = 1 << 24
};

int tls_take_failure(const SSL *ssl)
{
    unsigned long last = ERR_peek_last_error();
    int reason = ERR_GET_LIB(last) == ERR_LIB_SSL ? ERR_GET_REASON(last) : 0;
    ERR_clear_error();
    if (reason == SSL_R_CERTIFICATE_VERIFY_FAILED)
        return -(OF_CERTIFICATE + (int)SSL_get_verify_result(ssl));
    bool no_record = reason == SSL_R_WRONG_VERSION_NUMBER || reason == SSL_R_HTTP_REQUEST ||
                     reason == SSL_R_HTTPS_PROXY_REQUEST || reason == SSL_R_PACKET_LENGTH_TOO_LONG ||
                     reason == SSL_R_UNKNOWN_PROTOCOL;
    if (no_record && !SSL_get_pending_cipher(ssl))
        return TLS_NOT_SPOKEN;
    return reason ? -reason : TLS_FAILED;
}

static const char *certificate_cure(int result)
{
    switch (result) {
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
        return "give a name that it has with --sni (load.tls.sni)";
    case X509_V_ERR_CERT_HAS_EXPIRED:
    case X509_V_ERR_CERT_NOT_YET_VALID:
        return "renew it, or set this host's clock";
    default:
        return "name its CA with --ca (load.tls.ca), or do without by --insecure (load.tls.verify: off)";
    }
}

static const char *cure(int reason)
{
    switch (reason) {
    case SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED:
        return "; the server wants a client certificate";
    case SSL_R_TLSV1_ALERT_UNKNOWN_CA:
    case SSL_R_SSLV3_ALERT_BAD_CERTIFICATE:
    case SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN:
        return "; the server does not trust the client certificate";
    case SSL_R_TLSV1_ALERT_PROTOCOL_VERSION:
    case SSL_R_UNSUPPORTED_PROTOCOL:
        return "; the server does not allow this version";
    case SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE:
        return "; the server shares no cipher or group with the load, or wants a client certificate";
    case SSL_R_TLSV1_UNRECOGNIZED_NAME:
        return "; give a name that the server has with --sni (load.tls.sni)";
    default:
        return "";
    }
}

void tls_describe(char *text, size_t size, int failure)
{
    static const char *const own[] = {
        [-TLS_NOT_SPOKEN] =
            "the server does not speak TLS on this port; use http:// (load.scheme: http), or its TLS port",
        [-TLS_HANDSHAKE_CUT] =
            "the server closed the connection in the TLS handshake; see that it speaks TLS on this port",
        [-TLS_HANDSHAKE_SLOW] =
            "the server did not finish the TLS handshake in time; see that it speaks TLS on this port",
        [-TLS_NOT_OFFLOADED] = "kernel TLS does not take the cipher that was agreed",
        [-TLS_FAILED] = "TLS failed",
    };
    int number = -failure;
    if (failure >= TLS_FAILED) {
        snprintf(text, size, "%s", own[number]);
    } else if (number >= OF_CERTIFICATE) {
        snprintf(text, size, "the server's certificate is refused: %s; %s",
                 X509_verify_cert_error_string(number - OF_CERTIFICATE), certificate_cure(number - OF_CERTIFICATE));
    } else {
        const char *reason = ERR_reason_error_string(ERR_PACK(ERR_LIB_SSL, 0, number));
        snprintf(text, size, "TLS failed: %s%s", reason ? reason : "OpenSSL gives no reason", cure(number));
    }
}
