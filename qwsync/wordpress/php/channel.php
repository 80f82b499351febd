<?php
// Sends records to runner.py. WP-CLI evaluates these files as one script inside a method, so they
// can have no namespace and no strict_types.

/** Returns the payload. */
function qwsync_open(string $call): array
{
    [$GLOBALS['qwsync_marker'], $payload] = json_decode(base64_decode($call), true);
    $GLOBALS['qwsync_prefix'] = $payload['prefix'] ?? null;
    register_shutdown_function(function () {
        $error = error_get_last();
        if ($error && $error['type'] & (E_ERROR | E_PARSE | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR)) {
            $cause = strtok($error['message'], "\n");
            if (empty($GLOBALS['qwsync_closed'])) {
                qwsync_send('failure', "PHP died in {$error['file']}, line {$error['line']}: $cause");
            }
        }
    });
    qwsync_send('alive');
    return $payload;
}

/** Bytes that may not be UTF-8 must be sent as base64. */
function qwsync_send(string $kind, $data = null): void
{
    static $number = 0;
    $json = json_encode([$number++, $kind, $data], JSON_UNESCAPED_SLASHES | JSON_INVALID_UTF8_SUBSTITUTE);
    // Not echo, which a plugin's output buffer could rewrite.
    if (!fwrite(STDOUT, "\n{$GLOBALS['qwsync_marker']}$json\n")) {
        exit(1); // Nobody is listening any more.
    }
}

/** Ends the script, and makes the caller raise this message. */
function qwsync_fail(string $message): void
{
    qwsync_send('failure', $message);
    exit(1);
}

function qwsync_close(): void
{
    $GLOBALS['qwsync_closed'] = true;
    qwsync_send('close');
}
