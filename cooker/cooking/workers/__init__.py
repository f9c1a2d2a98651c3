"""The processes and machines that run jobs. Start reading at workers.py."""
