"""`screen review`: a language model checks each question, and answers it blind."""
