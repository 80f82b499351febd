<?php
// WP_HTTP_BLOCK_EXTERNAL still lets WordPress call localhost and its own host.
add_filter('pre_http_request', fn () => new WP_Error('offline', 'The test site has no network.'));
add_filter('pre_wp_mail', '__return_false');
